#nullable enable
using System;
using System.Numerics;

namespace Rigtool
{
    using Internal;

    /// <summary>One character's points in the world on one tick. Only its constructor allocates.</summary>
    public sealed class Pose
    {
        /// <summary>World metres, in the order of the .bin.</summary>
        public readonly Vector3[] Points;
        readonly BakedCharacter character;
        readonly Poser poser;
        /// <summary>The last that was set, for its hurtbox switches.</summary>
        Playhead playhead;
        bool isOwnMix = true;

        public Pose(BakedCharacter character)
        {
            this.character = character;
            poser = new Poser(character.Rig);
            Points = new Vector3[character.Rig.Points.Length];
        }

        /// <summary>Poses it as the playhead says: fades, blends, layers and aim. Yaw is in radians.</summary>
        public void Set(in Playhead playhead, Vector3 feet, double yaw)
        {
            character.Adopt(playhead, out this.playhead);
            poser.Pose(ref this.playhead, yaw, Points);
            isOwnMix = false;
            Finish(feet);
        }

        /// <summary>For a mix of your own: add tracks whose weights sum to 1, then call Place.</summary>
        public void Add(Track track, double tick, float weight = 1)
        {
            Track own = character.Track(track.Name);
            long time = Units.ToSteps(tick, Units.Subticks, -Units.MostTime, Units.MostTime);
            poser.Recipe.Add(own, own.TimeWithin(time, own.Loop != "none"), weight, Rules.Base);
        }

        public void Place(Vector3 feet, double yaw)
        {
            poser.PoseRecipe(0, yaw, Points);
            isOwnMix = true;
            Finish(feet);
        }

        /// <summary>The first point on the bone of that name.</summary>
        public Vector3 Point(string name) => Points[character.Bake.PointIndex(name)];

        /// <summary>One of the character's Hurtboxes, or of a state's Hits.</summary>
        public Capsule Capsule(Shape shape) => shape.Placed(Points);

        /// <summary>The index of the first hurtbox that is on and that a capsule touches, or -1.</summary>
        public int HurtboxTouching(Capsule capsule)
        {
            foreach (Shape hurtbox in character.Hurtboxes)
            {
                bool isOn = isOwnMix ? hurtbox.Enabled : playhead.IsOn(hurtbox);
                if (isOn && capsule.Touches(Capsule(hurtbox))) return hurtbox.Index;
            }
            return -1;
        }

        void Finish(Vector3 feet)
        {
            foreach (ref Vector3 point in Points.AsSpan()) point += feet;
            poser.Recipe.Clear();
        }
    }
}
